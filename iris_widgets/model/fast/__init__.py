"""The default recipe: one small network for all pathways, which learns from the query too. It needs no anndata."""
