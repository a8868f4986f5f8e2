FROM rust:1.100-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /data shelfgraph
COPY --from=build /source/target/release/shelfgraph /usr/local/bin/
USER shelfgraph
# A single process keeps its SQLite database here.
WORKDIR /data
ENV SHELFGRAPH_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["shelfgraph"]
CMD ["serve"]
