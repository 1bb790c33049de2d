# All four programs in one image. From the repository's root:
#   docker build -f deploy/Dockerfile -t xsarena .

ARG RUST_IMAGE=rust:1-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${RUST_IMAGE} AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bins && mkdir -p /folders/data /folders/project/.xsarena

FROM ${RUNTIME_IMAGE}
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=10001:10001 /folders/ /
COPY --from=build /src/target/release/xsarena /src/target/release/xsarena-coord \
    /src/target/release/xsarena-worker /src/target/release/xsarena-bridge /usr/local/bin/
USER 10001:10001
WORKDIR /project
# The coordinator's port, unless XSARENA_PROBE names a worker's or a bridge's.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["xsarena", "ops", "probe"]
CMD ["xsarena-coord", "serve", "--data", "/data", "--http", "0.0.0.0:5100"]
