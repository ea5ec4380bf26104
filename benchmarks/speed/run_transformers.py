"""The side of plain transformers: XLM-R's first layers in float32."""

from collections.abc import Iterator

import torch
from encoder import Array, encoding, load_xlmr
from worker import Job, Run, serve

BATCH_SUBWORDS = 512


def encode_world(job: Job) -> Iterator[Run]:
    model = load_xlmr().to(job.device)

    @torch.inference_mode()
    def states(ids: Array, mask: Array) -> Array:
        given = (torch.from_numpy(each).to(job.device) for each in (ids, mask))
        return model(*given).last_hidden_state.cpu().numpy()[mask]

    return encoding(job, states, BATCH_SUBWORDS)


if __name__ == "__main__":
    serve(encode_world)
