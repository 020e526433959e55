"""The run's folder, manifest, hashes and signature."""
