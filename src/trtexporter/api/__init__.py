"""What programs import from `trtexporter` itself."""
