# Every interface, so that Prometheus can reach it. A device that only pushes OTLP can drop this line.
listen: ":10480"

# Services need nothing here: the unit reads the journal.
file:
  - /var/log/tensorrt/*.log

# For containers: docker run --log-driver syslog --log-opt syslog-address=udp://127.0.0.1:5514 ...
syslog:
  - udp://127.0.0.1:5514
