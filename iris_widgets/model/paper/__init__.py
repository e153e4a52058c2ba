"""The paper's recipe: scvi-tools' scANVI, trained here or read from its files."""
