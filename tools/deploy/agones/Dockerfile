# The context is the folder that holds Sheaf's Debian package, which must have been built on the same release.
FROM debian:12-slim

COPY sheaf_*.deb /tmp/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends /tmp/sheaf_*.deb \
    && rm -rf /tmp/sheaf_*.deb /var/lib/apt/lists/*

USER 65534:65534
# Without a shell around it, so that SIGTERM reaches the server.
ENTRYPOINT ["sheaf-server"]
