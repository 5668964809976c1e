# From the repository's root: docker build -f deploy/Dockerfile -t tandem-signal .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /signal ./cmd/signal

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /signal /signal
USER 65532:65532
ENV TANDEM_SIGNAL_LISTEN=:8080
EXPOSE 8080 3478/udp
ENTRYPOINT ["/signal"]
