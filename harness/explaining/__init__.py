"""Why one fitted SVM decides as it does: margins, pictures and separability."""
