"""Loads a bundled embedding model as the gateway does."""

from gateway.errors import GatewayError
from gateway.memory.index.embedder import Models
from gateway.memory.index.encoder import Encoder
from gateway.settings.memory import SearchSettings


def load_encoder(name: str) -> Encoder:
    """Returns the "english" or the "multilingual" encoder, downloading it if need be."""
    models = Models(SearchSettings(model=name))
    if encoder := models.encoder(0, None):
        return encoder
    raise GatewayError(models.state)
