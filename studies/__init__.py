"""Published studies, run again on the public interface. See docs/studies.md."""
