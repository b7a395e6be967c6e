# The real components that Debian packages.
packages=(
  chromium fonts-dejavu-core git logrotate make openssl prometheus prometheus-alertmanager
  prometheus-node-exporter prometheus-pushgateway qemu-user rsyslog rsyslog-gnutls systemd
  systemd-journal-remote
)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
  apt-get update --quiet
  DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${packages[@]}"
fi
