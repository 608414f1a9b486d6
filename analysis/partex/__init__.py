"""PARTEX-M (Altintas, Can and Patton): language change from old and new versions of works."""
