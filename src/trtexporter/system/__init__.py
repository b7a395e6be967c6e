"""What inputs, outputs and state all need from the machine: descriptors, threads, TLS and our own log."""
