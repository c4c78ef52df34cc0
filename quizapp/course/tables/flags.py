"""Problems that students have asked staff to look at."""
