"""Shows what each agent loads by itself, beside the brief."""
