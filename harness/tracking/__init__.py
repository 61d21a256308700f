"""All of MLflow: its stores, and the runs and models that mirror the record."""
