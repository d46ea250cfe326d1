import os

# Google's clients must never look for a metadata server, in this process or in those that it starts.
os.environ["NO_GCE_CHECK"] = "true"
