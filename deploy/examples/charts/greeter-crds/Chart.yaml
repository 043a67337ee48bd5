apiVersion: v2
name: greeter-crds
description: The Greeting resource.
version: 0.1.0
