"""Asking a language model, in Cortex or at an OpenAI-compatible endpoint, within the run's budget."""

from year_profiler.model.access import Model, ModelAccess
from year_profiler.model.client import Answer

__all__ = ["Answer", "Model", "ModelAccess"]
