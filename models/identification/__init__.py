"""The second paper: closed-set speaker identification by a DNN, and by SVMs on quantised frames."""
