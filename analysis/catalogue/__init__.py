"""What a study is, and the register of studies and games."""
