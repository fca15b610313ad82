from hypothesis import settings

# No deadline, since the first use of a kernel compiles it.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
