"""Shrinking, copying and erasing from the store, safely while capture goes on."""
