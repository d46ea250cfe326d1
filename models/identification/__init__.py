"""The second paper: closed-set speaker identification by a DNN, and by SVMs on quantised frames."""

CLASSIFIERS = ("dnn", "svm_oaa", "svm_oao", "gmm_ubm", "ivector", "neural")  # the paper's, then the voice back ends
