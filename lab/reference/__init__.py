"""The three papers' models, trained by one loop and scored beside the product. See docs/reference-models.md."""
