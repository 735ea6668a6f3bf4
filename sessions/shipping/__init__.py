"""Getting finished work out: pull requests and local merges."""
