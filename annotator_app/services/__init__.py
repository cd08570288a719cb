"""Every write, as a verb, in a folder for each subject. What all subjects use is beside them."""
