"""The program in which claimgrid runs and fine-tunes local models."""
