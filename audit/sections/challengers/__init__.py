"""The model beside other models and scores, on the same rows."""
