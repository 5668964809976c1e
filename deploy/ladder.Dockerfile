# A ladder. docs/ladder-hosting.md says how to run it.
# From the repository's root: docker build -f deploy/ladder.Dockerfile -t tandem-ladder .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/ladder ./cmd/ladder && mkdir /out/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ladder /ladder
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
VOLUME /data
WORKDIR /data
# Compiled wasm games go into the cache, and SQLite's scratch files beside its own.
ENV TANDEM_LADDER_LISTEN=:8090 XDG_CACHE_HOME=/data/cache SQLITE_TMPDIR=/data
EXPOSE 8090
ENTRYPOINT ["/ladder"]
