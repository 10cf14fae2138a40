FROM python:3.11-slim
COPY pyproject.toml README.md /source/
COPY src /source/src
RUN pip install --no-cache-dir '/source[server,postgres]' \
 && useradd --create-home dejadit \
 && install -d -o dejadit -m 700 /data
USER dejadit
ENV DEJADIT_HOME=/data HF_HOME=/data/downloads NUMBA_CACHE_DIR=/data/compiled
VOLUME /data
EXPOSE 8700
HEALTHCHECK --start-period=5m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8700/health')"]
ENTRYPOINT ["dejadit"]
CMD ["serve", "--host", "0.0.0.0"]
