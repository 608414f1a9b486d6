"""Each feature timed beside its fastest peer, in one run."""
