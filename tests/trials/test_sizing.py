import numpy as np

import augtune


def test_a_run_that_timed_its_network_to_choose_a_size_resumes(scheduler, tmp_path):
    images = np.random.default_rng(0).integers(0, 256, (24, 100, 100, 3), dtype=np.uint8)
    data = (images, ["a", "b", "c"] * 8)
    options = {"out": tmp_path, "epochs": 1, "scheduler": scheduler}

    first, again = (augtune.train(data, budget="1m", **options).trials for _ in range(2))

    assert (again.trained, again.reused) == (0, first.trained)
