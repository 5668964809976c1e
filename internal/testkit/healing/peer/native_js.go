package main

func native(string, []string) {}
