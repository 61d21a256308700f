"""The Steps that turn raw rows into features. Each is fitted on training rows alone."""
