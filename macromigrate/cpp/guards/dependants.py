"""This has moved to cpp/places/."""

from macromigrate.cpp.places.dependants import find_dependants as find_dependants
