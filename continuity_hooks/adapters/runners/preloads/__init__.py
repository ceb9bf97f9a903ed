"""Code that runs inside the user's test processes.

It must work in Python 3.6 and Node 18, import nothing of ours, print nothing, and never raise.
"""
