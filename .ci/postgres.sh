# shellcheck shell=bash
# Shared by .ci/run and bench/run: Debian packages, and a throwaway PostgreSQL on loopback.

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# install_packages NAME... installs those that are missing.
install_packages() {
  local name missing=()
  for name in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing+=("$name")
  done
  [ "${#missing[@]}" = 0 ] && return
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# PostgreSQL refuses to run as root.
as_postgres() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi; }

# start_postgres [SETTING=VALUE...] sets POSTGRES_URL. Call stop_postgres on exit.
start_postgres() {
  local port setting options
  postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
  postgres_dir=$(as_postgres mktemp -d /tmp/repute-postgres.XXXXXX)
  port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close() })')
  options="-p $port -k $postgres_dir -c listen_addresses=127.0.0.1"
  for setting in "$@"; do options+=" -c $setting"; done
  # A linguistic collation, as most servers have, so that tests notice any order that depends on it.
  as_postgres "$postgres_bin/initdb" -D "$postgres_dir/data" -U postgres -A trust -E UTF8 \
    --locale=C.UTF-8 --locale-provider=icu --icu-locale=en >/dev/null
  as_postgres "$postgres_bin/pg_ctl" -D "$postgres_dir/data" -l "$postgres_dir/log" -o "$options" -s -w start
  export POSTGRES_URL="postgres://postgres@127.0.0.1:$port/postgres?sslmode=disable"
}

stop_postgres() {
  [ -n "${postgres_dir:-}" ] || return 0
  as_postgres "$postgres_bin/pg_ctl" -D "$postgres_dir/data" -m immediate -s stop || true
  rm -rf "$postgres_dir"
}
