apiVersion: v2
name: greeter
description: A controller that writes each Greeting into a ConfigMap.
version: 0.1.0
