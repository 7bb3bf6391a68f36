"""A stand-in for the OpenMetadata server, one file for each kind of resource.

It keeps state, and checks requests and replies with OpenMetadata's generated models. Where the real
server's behaviour isn't known, it takes the harsher reading.
"""
