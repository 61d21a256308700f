"""Models of format 1 name their class by this path, which is how skops loads them."""

from harness.models.saved_model import SavedModel

Classifier = SavedModel
