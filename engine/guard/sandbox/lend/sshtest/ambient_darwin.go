package sshtest

func dropAmbient() {}
