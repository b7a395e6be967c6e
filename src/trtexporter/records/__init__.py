"""What passes between the layers: plain, immutable data, and the settings."""
