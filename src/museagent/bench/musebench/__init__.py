"""MuseBench, regenerated: 28 tasks on music theory, pages and recordings, with answers taken from ground truth."""
