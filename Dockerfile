FROM python:3.11-slim

# MODELS=1 adds torch for the CPU and transformers: click-to-outline, and the pretrained networks.
ARG MODELS=
WORKDIR /opt/praxino
COPY requirements.lock .
RUN pip install --no-cache-dir uv \
 && uv pip install --system --no-cache --compile-bytecode -r requirements.lock
COPY . .
RUN uv pip install --system --no-cache --compile-bytecode --constraint requirements.lock \
      ${MODELS:+--torch-backend cpu} ".${MODELS:+[models]}" \
 && useradd --uid 1000 --create-home --home-dir /data praxino

USER praxino
WORKDIR /data
ENV PRAXINO_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["praxino", "serve", "--no-browser", "--host", "0.0.0.0", "--port", "8000"]
