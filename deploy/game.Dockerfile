# A game server, with arena as the game. docs/running.md says how to run it.
# From the repository's root: docker build -f deploy/game.Dockerfile -t tandem-arena .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/game ./examples/arena && /out/game page /out/page && mkdir /out/data

FROM scratch
COPY --from=build /out/game /game
COPY --from=build /out/page /page
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
VOLUME /data
WORKDIR /data
ENV TANDEM_HOST_LISTEN=0.0.0.0:7777 TANDEM_HOST_METRICS_LISTEN=0.0.0.0:9090 TANDEM_HOST_KEY_FILE=/run/secrets/key
ENV TANDEM_HOST_SAVE=match.save TANDEM_HOST_RECORD=match.rep TANDEM_HOST_DRAIN=25s
# The last two are for browsers, with --web-listen 0.0.0.0:8000 --webrtc-port 7778 --public-ip IP.
EXPOSE 7777/udp 7777/tcp 9090 8000 7778/udp
ENTRYPOINT ["/game", "--mode", "server", "--page", "/page"]
