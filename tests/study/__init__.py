"""How often the findings name planted defects, and how often they fire on sound models."""
