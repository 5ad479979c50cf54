-- Drives one GraphQL query with wrk and checks every reply.
-- Arguments: a file of request bodies or pages' paths, one a line; text that a good reply holds; how many times it holds it.
local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  requests, marker, times, bad = {}, args[2], tonumber(args[3]), 0
  for body in io.lines(args[1]) do
    local page = body:sub(1, 1) == "/" and wrk.format("GET", body)
    table.insert(requests, page or wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body))
  end
end

function request()
  return requests[math.random(#requests)]
end

function response(status, _, body)
  local found, at = 0, body:find(marker, 1, true)
  while at do
    found, at = found + 1, body:find(marker, at + 1, true)
  end
  if status ~= 200 or found ~= times or body:find('"errors"', 1, true) then
    bad = bad + 1
  end
end

function done(summary, latency)
  local e = summary.errors
  local failed = e.connect + e.read + e.write + e.timeout
  for _, thread in ipairs(threads) do
    failed = failed + thread:get("bad")
  end
  print(string.format("result %f %f %f %d", summary.requests / summary.duration * 1e6,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000, failed))
end
