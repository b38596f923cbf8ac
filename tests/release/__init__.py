"""What each release left on people's machines and promised to their scripts. See pin.py."""
