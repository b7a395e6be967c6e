# Adds the `trtexporter` command to an NVIDIA image. It brings its own Python and C library,
# so the image's packages, entrypoint, user and PATH stay as they are.
#
#   docker build --tag trtexporter:0.2.0 .
#   docker build --build-arg BASE=nvcr.io/nvidia/tensorrt:25.06-py3 --tag my-tensorrt deploy/nvidia
ARG BASE=nvcr.io/nvidia/tensorrt:25.06-py3
ARG TRTEXPORTER=trtexporter:0.2.0

FROM ${TRTEXPORTER} AS bundle
USER 0
COPY bundle.py /bundle.py
RUN python /bundle.py /out/opt/trtexporter \
 && mkdir -p /out/usr/local/bin \
 && ln -s /opt/trtexporter/bin/trtexporter /out/usr/local/bin/trtexporter

# The bundle alone, for a host with no recent Python: --target folder --output DIR
FROM scratch AS folder
COPY --from=bundle /out/opt /

FROM ${BASE}
COPY --from=bundle /out /
ENV TRTEXPORTER_LISTEN=:10480
