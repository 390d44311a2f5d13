"""Offline log forensics for distributed GPU training."""
