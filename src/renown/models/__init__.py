"""Text classifiers behind one interface, and the weights that ship with Renown."""
