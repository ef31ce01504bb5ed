# The hub. See docs/deploy.md.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags='-s -w' -o /winnow ./cmd/winnow

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /winnow /usr/local/bin/winnow
RUN install -d -o 65532 -g 65532 /data
USER 65532:65532
ENV WINNOW_HUB_DATA=/data WINNOW_HUB_LISTEN=0.0.0.0:8378
VOLUME /data
EXPOSE 8378
ENTRYPOINT ["winnow", "hub"]
