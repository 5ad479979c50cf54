# Untested: no container engine has built this file. The go build command below has been run by itself.

FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# What repute version prints.
ARG RELEASE=devel
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X github.com/agentrepute/repute/internal/cli.release=$RELEASE" -o /out/repute . \
    && mkdir /out/data

FROM gcr.io/distroless/static-debian13:nonroot
COPY --from=build /out/repute /usr/local/bin/repute
COPY --from=build --chown=65532:65532 /out/data /data
# Without REPUTE_DATABASE, the site is the SQLite file /data/repute.db.
WORKDIR /data
VOLUME /data
ENV REPUTE_LISTEN=:8080
EXPOSE 8080
ENTRYPOINT ["repute"]
