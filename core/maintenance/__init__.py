"""Archives, backs up, forgets, sweeps and checks the store, while capture goes on."""
